# One process on the internet, with HTTPS. Point the name's DNS at this machine, then in this folder:
#
#   printf 'DOMAIN=go.example.com\nEMAIL=you@example.com\n' >.env
#   docker compose up --build --detach
#   docker compose logs      # has the set-up link
#
# compose/ has a whole cluster.
name: hopline-single

services:
  hopline:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      HOPLINE_BASE_URL: https://${DOMAIN:?set it in .env}
      HOPLINE_TLS_LISTEN: 0.0.0.0:8443
      HOPLINE_ACME_EMAIL: ${EMAIL:?set it in .env}
    # Over IPv6, Docker's own proxy would hide every visitor's address.
    ports: ["0.0.0.0:80:8080", "0.0.0.0:443:8443"]
    volumes: ["data:/data"]
    restart: unless-stopped
    stop_grace_period: 45s
    cap_drop: [ALL]

volumes:
  data:
