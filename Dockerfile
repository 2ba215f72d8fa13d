# Builds any one service: docker build --build-arg SERVICE=tagger .
# The default, jobs, has the commands that run on a schedule: run, upkeep, prune and verify.

ARG NODE_IMAGE=node:24.17.0-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY . .
RUN npm run -s bundle -- --without-tools

# A bundle is self-contained, so the image needs no packages.
FROM ${NODE_IMAGE}
ARG SERVICE=jobs
WORKDIR /app
COPY --from=build /source/dist/services/${SERVICE}.mjs service.mjs
# Terraform runs upkeep from the tagger's image.
COPY --from=build /source/dist/services/jobs.mjs jobs.mjs
ENV NODE_ENV=production
USER node
ENTRYPOINT ["node", "service.mjs"]
