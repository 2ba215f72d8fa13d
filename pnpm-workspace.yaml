packages:
  - packages/*
  - packages/dev/*
  - services/*
  - scripts/workspace

# The bundled emulator looks for the SQL engine above dist/. Named at the root, a git install would download it.
publicHoistPattern:
  - "@fivetrandevelopers/zetasql"

# One version of each shared library. The next major of each Google client needs Node 22.
catalog:
  "@exodus/bytes": ^1.16.0
  "@google-cloud/bigquery": 8.3.1
  "@google-cloud/bigquery-storage": 5.1.2
  "@google-cloud/firestore": 8.7.1
  "@google-cloud/logging": 11.4.0
  "@google-cloud/pubsub": 5.3.1
  "@google-cloud/resource-manager": 6.3.0
  "@google-cloud/storage": 7.22.0
  "@grpc/grpc-js": 1.14.7
  "@grpc/proto-loader": 0.8.1
  apache-arrow: 21.2.0
  csv-stringify: ^6.9.0
  fastify: 5.12.10
  google-auth-library: 10.9.1
  hyparquet-writer: 0.17.0
  lru-cache: 11.6.8
  p-limit: 7.3.3
  p-map: 7.1.2
  p-queue: ^9.3.5
  p-retry: ^7.1.1
  p-timeout: ^7.0.0
  pino: 10.4.0
  zod: 4.6.7
