package dev.datamart.engine.s3;

import dev.datamart.spi.Driver;
import dev.datamart.spi.Engine;
import dev.datamart.spi.connect.EngineSettings;
import java.util.List;

/** Amazon S3, and any server with its API that has conditional writes. */
public record S3Driver() implements Driver {
    @Override
    public List<String> names() {
        return List.of("S3");
    }

    @Override
    public int defaultPort() {
        return 443;
    }

    @Override
    public Engine open(EngineSettings settings) {
        S3Bucket bucket = new S3Bucket(settings);
        return new S3Engine(bucket, bucket, bucket::close);
    }
}
