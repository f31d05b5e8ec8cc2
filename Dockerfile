# Build the operator first: mvn -Pfast -DskipTests package
FROM eclipse-temurin:21-jre

WORKDIR /opt/datamart/operator
# The libraries change least often, so they get a layer of their own.
COPY target/quarkus-app/lib/ lib/
COPY target/quarkus-app/quarkus/ quarkus/
COPY target/quarkus-app/app/ app/
COPY target/quarkus-app/quarkus-run.jar LICENSE ./
COPY bin/datamart /opt/datamart/bin/
# A pod runs the command once, so a cache of its classes would never be used.
ENV PATH=/opt/datamart/bin:$PATH DATAMART_CACHE=off

USER 65532:65532
EXPOSE 8080
# JVM options are arguments, since the JVM would announce JAVA_TOOL_OPTIONS in a log that may have to be JSON.
ENTRYPOINT ["java"]
CMD ["-XX:MaxRAMPercentage=50", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError", \
     "-XX:MaxInlineLevel=3", "-XX:FreqInlineSize=50", "-XX:Tier4InvocationThreshold=30000", "-XX:Tier4CompileThreshold=60000", \
     "-jar", "quarkus-run.jar"]
