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
  The database server %s has gone back in time. Its writes and clicks are held until you run “hopline recover”.: 数据库服务器 %s 的数据已回退到较早的状态。运行“hopline recover”之前，它的写入和点击记录都会暂停。
  The replica of %s is silent or behind, so the primary takes its reads.: "%s 的只读副本无响应或延迟过大，读取已改由主库承担。"
  The Kafka topic has too few replicas, so losing one broker can lose clicks. Add replicas to its partitions.: Kafka 主题的副本数不足，一台 broker 故障就可能丢失点击。请为其分区增加副本。
  Forwarded headers keep coming from a proxy that is not in --trusted-proxies, so all its visitors share one address. The log names it.: 持续收到未列入 --trusted-proxies 的代理发来的转发头，经过它的访客都被当作同一个地址。该代理的地址见日志。

errors:
  unavailable:disk_full: 服务器磁盘已满，本次内容未能保存。请联系运维人员清理空间。
  unavailable:went_back: 有数据库服务器的数据回退到了较早的状态，需要运维人员运行“hopline recover”。

terms:
  layer:
    cache: 本地缓存
    run: 已预载的群发链接
    filter: 布隆过滤器（短码不存在）
    negative: 本地缓存（短码不存在）
    redis: Redis
    database: 数据库
