# docker compose up --detach --scale explorer=4
services:
  proxy:
    image: nginx:stable-alpine
    ports: ["8050:8050"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    ulimits: { nofile: 65536 }
    depends_on: [explorer]
    restart: unless-stopped

  explorer:
    build: .
    environment:
      ABF_REDIS_URL: redis://cache:6379/0
      ABF_WORKERS: ${ABF_WORKERS:-2}
      ABF_PREFIX: ${ABF_PREFIX:-}
      ABF_FRAME_ANCESTORS: ${ABF_FRAME_ANCESTORS:-}
    deploy: { replicas: 2 }
    read_only: true
    cap_drop: [ALL]
    depends_on: [cache]
    restart: unless-stopped

  cache:
    image: redis:7-alpine
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped
