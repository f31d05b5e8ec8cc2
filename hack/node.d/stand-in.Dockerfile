FROM scratch
COPY . /
ENV PATH=/opt/java/bin:/usr/bin:/bin
ENTRYPOINT ["/usr/bin/catatonit", "-P"]
