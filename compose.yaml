# Two workers race for one ticket, on a network whose only way out is the gateway.
#
#   export FAULTGATE_TOKEN=$(openssl rand -hex 16)
#   docker compose run --build --rm report    # exits by the verdict; TEAM=careless shows it fail
#   docker compose down --volumes
name: faultgate

x-faultgate: &faultgate
  image: faultgate:local
  pull_policy: never
  networks: [agents]
  environment:
    FAULTGATE_TOKEN: ${FAULTGATE_TOKEN:?set FAULTGATE_TOKEN to a secret of your choice}
    FAULTGATE_CONTROL_URL: http://gateway:4010

# Put your own agent's image and command here. It needs only the first half of that line.
x-worker: &worker
  image: faultgate:local
  pull_policy: never
  networks: [agents]
  volumes: ["trust:/trust:ro"]
  depends_on:
    trust: { condition: service_completed_successfully }
  entrypoint: [sh, -c]
  command:
    - |
      . /trust/$$NAME.env &&
      echo '{"event":{"ticket_id":1}}' | node scenarios/team/${TEAM:-careful}.mjs

services:
  redis:
    image: redis:7-alpine
    command: [redis-server, --protected-mode, "no", --save, ""]
    networks: [store]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 1s
      retries: 30

  gateway:
    <<: *faultgate
    build: .
    pull_policy: build
    command: [up, --host, 0.0.0.0, --redis, "redis://redis:6379", --scenario, scenarios/team/_containers.yaml]
    # Only the gateway is on `outside`, through which it reaches the model APIs for the workers.
    networks: [agents, store, outside]
    volumes: ["ca:/var/lib/faultgate"]
    depends_on:
      redis: { condition: service_healthy }

  # Writes the CA's certificate, the preloads and each worker's variables, before any worker starts.
  trust:
    <<: *faultgate
    volumes: ["trust:/trust"]
    depends_on:
      gateway: { condition: service_healthy }
    entrypoint: [sh, -ec]
    command:
      - |
        for name in ada ben; do
          faultgate env --as $$name --out /trust --mount /trust > /trust/$$name.env
        done

  ada:
    <<: *worker
    environment: { NAME: ada, ZENDESK_USER_ID: "11" }

  ben:
    <<: *worker
    environment: { NAME: ben, ZENDESK_USER_ID: "12" }

  report:
    <<: *faultgate
    command: [report, --assert, scenarios/team/_containers.yaml]
    depends_on:
      ada: { condition: service_completed_successfully }
      ben: { condition: service_completed_successfully }

networks:
  agents: { internal: true }
  store: { internal: true }
  outside:

volumes:
  ca:
  trust:
