# Builds any one service: docker build --build-arg SERVICE=tagger .
# The default, jobs, has the commands that run on a schedule: run, upkeep, prune and verify.

FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm run -s bundle -- --without-tools

# A bundle is self-contained, so the image needs no packages.
FROM node:24-slim
ARG SERVICE=jobs
WORKDIR /app
COPY --from=build /source/dist/services/${SERVICE}.mjs service.mjs
# Terraform runs upkeep from the tagger's image.
COPY --from=build /source/dist/services/jobs.mjs jobs.mjs
ENV NODE_ENV=production
USER node
ENTRYPOINT ["node", "service.mjs"]
