sentences:
  "%.0f s": "%.0f 秒"
  "%d batches waiting": "%d 个批次待处理"
  "%d clicks were dropped, because a spool was full or could not be written.": 因本地队列已满或无法写入，已丢弃 %d 次点击。
  "%d links cached": 已缓存 %d 条链接
  "%d processes have stopped reporting. They have died, or cannot reach the database.": 有 %d 个进程已停止上报，可能已退出或无法连接数据库。
  "%s since the start": 启动以来共 %s 次
  Cache hit rate: 缓存命中率
  Clicks waiting on disk: 磁盘上待发送的点击
  Consumer lag: 消费延迟
  "Last heard: %s": 最后上报：%s
  Memory: 内存
  Processes: 进程
  Requests a second: 每秒请求数
  Running: 运行中
  Spool backlog: 本地队列积压
  Started: 启动时间

terms:
  layer:
    cache: 本地缓存
    filter: 布隆过滤器（短码不存在）
    negative: 本地缓存（短码不存在）
    redis: Redis
    database: 数据库
