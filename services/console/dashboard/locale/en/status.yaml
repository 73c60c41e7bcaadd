terms:
  layer:
    cache: Local cache
    run: Loaded send
    filter: Bloom filter (unknown code)
    negative: Local cache (unknown code)
    redis: Redis
    database: Database
