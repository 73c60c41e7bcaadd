# A whole cluster on one machine, with monitoring. In this folder:
#
#   printf 'MYSQL_PASSWORD=%s\nGRAFANA_PASSWORD=%s\n' "$(openssl rand -hex 16)" "$(openssl rand -hex 16)" >.env
#   docker compose up --build --detach
#   docker compose logs console
#
# Hopline is on http://localhost:8080, Grafana on :3000 and Prometheus on :9090.
name: hopline

x-settings: &settings
  HOPLINE_BASE_URL: ${BASE_URL:-http://localhost:8080}
  HOPLINE_MYSQL: root:${MYSQL_PASSWORD:?set it in .env}@tcp(mysql0:3306)/hopline,root:${MYSQL_PASSWORD}@tcp(mysql1:3306)/hopline
  HOPLINE_REDIS: redis://redis:6379
  HOPLINE_KAFKA: kafka:9092
  # nginx alone. Add any proxy or CDN in front of it.
  HOPLINE_TRUSTED_PROXIES: 172.29.86.200

x-hopline: &hopline
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment: *settings
  restart: unless-stopped
  stop_grace_period: 45s
  cap_drop: [ALL]
  depends_on:
    mysql0: {condition: service_healthy}
    mysql1: {condition: service_healthy}

x-mysql: &mysql
  image: mysql:8.4
  command: [--innodb-buffer-pool-size=512M, --max-connections=500]
  environment:
    MYSQL_ROOT_PASSWORD: ${MYSQL_PASSWORD}
  restart: unless-stopped
  healthcheck:
    test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
    interval: 3s
    retries: 60

networks:
  default:
    ipam:
      config: [{subnet: 172.29.86.0/24, ip_range: 172.29.86.0/25}]

services:
  nginx:
    image: nginx:1.28-alpine
    ports: ["127.0.0.1:8080:8080"]
    networks:
      default: {ipv4_address: 172.29.86.200}
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - ../nginx/hopline-routes.conf:/etc/nginx/snippets/hopline-routes.conf:ro
    restart: unless-stopped
    depends_on: [redirect0, redirect1, console]

  # Each redirect node needs a spool of its own, so they are not replicas of one service.
  redirect0:
    <<: *hopline
    command: [serve, redirect]
    volumes: ["redirect0:/data"]
  redirect1:
    <<: *hopline
    command: [serve, redirect]
    volumes: ["redirect1:/data"]
  creator:
    <<: *hopline
    command: [serve, creator, "--rpc-listen=0.0.0.0:8081"]
  analytics:
    <<: *hopline
    command: [serve, analytics]
  console:
    <<: *hopline
    command: [serve, console, "--creator=creator:8081"]

  mysql0:
    <<: *mysql
    volumes: ["mysql0:/var/lib/mysql"]
  mysql1:
    <<: *mysql
    volumes: ["mysql1:/var/lib/mysql"]
  redis:
    image: redis:7.4-alpine
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped
  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: ["kafka:/var/lib/kafka/data"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    restart: unless-stopped
  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    volumes:
      - ../grafana/datasource.yaml:/etc/grafana/provisioning/datasources/hopline.yaml:ro
      - ../grafana/provider.yaml:/etc/grafana/provisioning/dashboards/hopline.yaml:ro
      - ../grafana/dashboard.json:/etc/grafana/dashboards/hopline.json:ro
      - grafana:/var/lib/grafana
    restart: unless-stopped

volumes:
  redirect0:
  redirect1:
  mysql0:
  mysql1:
  kafka:
  prometheus:
  grafana:
