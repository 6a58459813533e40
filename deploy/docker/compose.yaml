# Three nodes, Prometheus and Grafana on one machine. docs/deployment.md says how
# to make the two files in secrets/.
name: moot

x-node: &node
  image: moot
  pull_policy: never
  build:
    context: ../..
    dockerfile: deploy/docker/Dockerfile
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [swarm.secret]
  environment:
    MOOT_PEERS: moot1:7401,moot2:7401,moot3:7401
    MOOT_SECRET_FILE: /run/secrets/swarm.secret
    # The network is private, and the ports are published on loopback only.
    MOOT_HTTP_PLAIN: "true"
    MOOT_PUBLIC_URL: http://127.0.0.1:7400

# No node waits for another to be healthy: none is, until all three have started.
services:
  moot1:
    <<: *node
    command: [node, --name, moot1]
    ports: ["127.0.0.1:7400:7400"]
    volumes: ["moot1:/var/lib/moot"]
  moot2:
    <<: *node
    build: !reset null
    command: [node, --name, moot2]
    ports: ["127.0.0.1:7410:7400"]
    volumes: ["moot2:/var/lib/moot"]
  moot3:
    <<: *node
    build: !reset null
    command: [node, --name, moot3]
    ports: ["127.0.0.1:7420:7400"]
    volumes: ["moot3:/var/lib/moot"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    secrets:
      - source: moot.token
        target: /etc/prometheus/moot.token
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  swarm.secret:
    file: ./secrets/swarm.secret
  moot.token:
    file: ./secrets/moot.token

volumes:
  moot1:
  moot2:
  moot3:
  prometheus:
  grafana:
