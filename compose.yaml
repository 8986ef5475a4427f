# markfetch with its own SearXNG and Redis. See docs/deployment.md.
name: markfetch

services:
  markfetch:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:3030:3030"
    environment:
      MARKFETCH_API_KEYS: ${MARKFETCH_API_KEYS:?set it to one or more random keys, separated by commas}
      MARKFETCH_REDIS_URL: redis://redis:6379
      MARKFETCH_SERVER__WORKERS: ${MARKFETCH_SERVER__WORKERS:-2}
      # The name that other containers reach it by.
      MARKFETCH_SERVER__ALLOWED_HOSTS: ${MARKFETCH_SERVER__ALLOWED_HOSTS:-markfetch}
      SEARXNG_URL: http://searxng:8080
      YOUTUBE_API_KEY: ${YOUTUBE_API_KEY:-}
      TZ: ${TZ:-UTC}
    networks: [default, search, state]
    depends_on:
      redis:
        condition: service_healthy
      searxng:
        condition: service_started
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    shm_size: 1gb
    # Longer than server.shutdown_timeout, so that calls in flight finish.
    stop_grace_period: 70s

  searxng:
    image: searxng/searxng:latest
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it to a random string}
    configs:
      - source: searxng
        target: /etc/searxng/settings.yml
    networks: [search]

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # Snapshots must survive a restart and never be evicted: a lost one looks like a page that was never seen.
    command: [redis-server, --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    networks: [state]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

configs:
  searxng:
    content: |
      use_default_settings: true
      search:
        formats: [html, json]
      server:
        # The limiter allows four JSON searches an hour.
        limiter: false

networks:
  search:
  state:
    internal: true

volumes:
  redis:
