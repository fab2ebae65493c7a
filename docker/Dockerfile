# From the repository's root: docker build -f docker/Dockerfile -t headgate .

# The jar is the same on every platform, so it is built on the builder's own.
FROM --platform=$BUILDPLATFORM maven:3.10-eclipse-temurin-25 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dquick -Dmaven.test.skip -pl gateway-server -am package

FROM eclipse-temurin:25-jre
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin headgate \
    && install -d -o headgate -g headgate /var/lib/headgate
COPY --from=build /src/headgate /src/gateway-server/target/headgate.jar /src/docker/healthcheck /opt/headgate/
COPY docker/headgate/channels.yaml /etc/headgate/
RUN /opt/headgate/headgate prepare

ENV PATH=/opt/headgate:$PATH HEADGATE_DATA_DIR=/var/lib/headgate
# Every command finds channels.yaml here.
WORKDIR /etc/headgate
USER 10001:10001
VOLUME /var/lib/headgate
EXPOSE 8080 8081

HEALTHCHECK --interval=10s --timeout=3s --start-period=15s CMD ["healthcheck"]
ENTRYPOINT ["headgate"]
CMD ["serve"]
