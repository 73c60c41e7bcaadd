# MySQL, Redis and Kafka are yours to provide. Addresses with passwords go in a Secret:
#
#   kubectl create secret generic hopline \
#     --from-literal=HOPLINE_MYSQL='hopline:PASSWORD@tcp(db0:3306)/hopline' \
#     --from-literal=HOPLINE_REDIS='redis://:PASSWORD@redis:6379'
apiVersion: v1
kind: ConfigMap
metadata:
  name: hopline
data:
  HOPLINE_BASE_URL: https://go.example.com
  HOPLINE_KAFKA: kafka:9092
  HOPLINE_TRUSTED_PROXIES: 10.0.0.0/8 # narrow this to the ingress controller's range
  HOPLINE_DRAIN_DELAY: 10s
  HOPLINE_LOG_FORMAT: json
