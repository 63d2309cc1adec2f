# Dancesite for a lab or a public service. docs/deployment.md says what to put in .env.
name: dancesite

x-dancesite: &dancesite
  build: .
  image: dancesite
  init: true
  restart: unless-stopped
  environment:
    DANCESITE_URL: https://${DANCESITE_HOST:?set it to the name that people will type}
    DANCESITE_SECRET_KEY: ${DANCESITE_SECRET_KEY:?set it to a long random text}
    DANCESITE_LOG_LEVEL: INFO
    DATABASE_URL: postgresql://dancesite:${POSTGRES_PASSWORD:?set it to random letters and digits}@postgres/dancesite
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  <<: *dancesite
  healthcheck:
    test: [CMD, dancesite, worker_health]
    interval: 60s
    timeout: 30s
    start_period: 30s

services:
  migrate:
    <<: *dancesite
    command: [dancesite, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *dancesite
    command: [dancesite, web, --host, 0.0.0.0, --processes, "2"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://localhost:8000/healthz')"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *worker
    command: [dancesite, worker]

  import-worker:
    <<: *worker
    command: [dancesite, worker, --queues, imports]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: dancesite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to random letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, dancesite]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # lost messages are sent again from the database
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    configs:
      - source: caddyfile
        target: /etc/caddy/Caddyfile
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - certificates:/data
    depends_on:
      - web
    healthcheck:
      test: [CMD, nc, -z, localhost, "443"]
      interval: 30s

configs:
  caddyfile:
    content: |
      ${DANCESITE_HOST} {
        encode /static/* zstd gzip
        reverse_proxy web:8000
      }

volumes:
  data:
  database:
  certificates:
