terms:
  layer:
    cache: Local cache
    filter: Bloom filter (unknown code)
    negative: Local cache (unknown code)
    redis: Redis
    database: Database
