package dev.datamart.engine.s3;

import dev.datamart.error.EngineException;
import dev.datamart.spi.connect.EngineSettings;
import dev.datamart.spi.connect.Login;
import dev.datamart.spi.connect.Tls;
import dev.datamart.spi.connect.TlsContexts;
import java.net.URI;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Sets up the AWS client so that only the Datasource decides where a request goes. */
final class S3Clients {
    private S3Clients() {}

    static S3Client open(EngineSettings settings) {
        Tls tls = settings.tls();
        Apache5HttpClient.Builder http = Apache5HttpClient.builder()
                .connectionTimeout(EngineSettings.CONNECT_TIMEOUT)
                .socketTimeout(EngineSettings.READ_TIMEOUT)
                .maxConnections(settings.maxConnections())
                .proxyConfiguration(ProxyConfiguration.builder()
                        .useEnvironmentVariableValues(false)
                        .useSystemPropertyValues(false)
                        .build())
                .tlsSocketStrategy(new DefaultClientTlsStrategy(
                        TlsContexts.of(tls),
                        HostnameVerificationPolicy.CLIENT,
                        tls.mode() == Tls.Mode.VERIFY_FULL
                                ? HttpsSupport.getDefaultHostnameVerifier()
                                : NoopHostnameVerifier.INSTANCE));
        return S3Client.builder()
                .httpClientBuilder(http)
                .endpointOverride(URI.create((tls.required() ? "https://" : "http://")
                        + settings.endpoints().get(0)))
                .region(Region.of(settings.options().getOrDefault("region", Region.US_EAST_1.id())))
                .defaultsMode(DefaultsMode.LEGACY)
                .credentialsProvider(credentials(settings.login()))
                .overrideConfiguration(client -> client.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy()))
                // Many servers besides Amazon's take neither host names for buckets nor the newer checksums.
                .serviceConfiguration(s3 -> s3.pathStyleAccessEnabled(true).chunkedEncodingEnabled(false))
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .build();
    }

    /** The client's default chain would end at the node's metadata service, whose role is not the pod's own. */
    private static AwsCredentialsProvider credentials(Login login) {
        if (!login.ofProcess()) {
            if (login.username().isBlank() || login.password().isBlank()) {
                throw new EngineException(
                        EngineException.Kind.MISCONFIGURED, "spec.credentials: the Secret has an empty key");
            }
            return StaticCredentialsProvider.create(AwsBasicCredentials.create(
                    login.username().strip(), login.password().strip()));
        }
        AwsCredentialsProvider chain = AwsCredentialsProviderChain.of(
                SystemPropertyCredentialsProvider.create(),
                EnvironmentVariableCredentialsProvider.create(),
                WebIdentityTokenFileCredentialsProvider.create(),
                ContainerCredentialsProvider.create());
        return () -> {
            try {
                return chain.resolveCredentials();
            } catch (SdkClientException none) {
                throw new EngineException(
                        EngineException.Kind.LOGIN_FAILED,
                        "this process got no identity from its AWS_ variables or its service account; give it one, or name a Secret",
                        none);
            }
        };
    }
}
