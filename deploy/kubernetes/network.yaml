# Give the ingress controller what ../nginx/hopline-routes.conf gives nginx: room for a
# long Location header, large uploads, and unbuffered streams.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hopline
spec:
  tls:
    - hosts: [go.example.com]
      secretName: hopline-tls
  rules:
    - host: go.example.com
      http:
        paths:
          - path: /api
            pathType: Prefix
            backend:
              service: {name: hopline-console, port: {name: http}}
          - path: /-
            pathType: Prefix
            backend:
              service: {name: hopline-console, port: {name: http}}
          # Shlink's and YOURLS's clients may put a key in the query: keep it out of the ingress's log.
          - path: /rest/v1
            pathType: Prefix
            backend:
              service: {name: hopline-console, port: {name: http}}
          - path: /rest/v2
            pathType: Prefix
            backend:
              service: {name: hopline-console, port: {name: http}}
          - path: /rest/v3
            pathType: Prefix
            backend:
              service: {name: hopline-console, port: {name: http}}
          - path: /yourls-api.php
            pathType: ImplementationSpecific
            backend:
              service: {name: hopline-console, port: {name: http}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: hopline-redirect, port: {name: http}}
---
# The RPC port has no TLS, and the operations port no password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hopline
spec:
  podSelector:
    matchLabels: {app: hopline}
  ingress:
    - ports: [{port: 8080}]
    - ports: [{port: 8081}]
      from:
        - podSelector: {} # this namespace
    - ports: [{port: 8082}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
