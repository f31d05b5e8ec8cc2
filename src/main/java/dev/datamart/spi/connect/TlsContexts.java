package dev.datamart.spi.connect;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Makes TLS contexts from PEM text in memory, so that no key is ever written to a file. */
public final class TlsContexts {
    private TlsContexts() {}

    /** Checks the server's chain only under {@code VERIFY_FULL}. Checking the host name is the driver's part. */
    public static SSLContext of(Tls tls) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers(tls), trustManagers(tls), null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw ConnectionFailures.tls(
                    "the Secrets must hold PEM certificates in ca.crt and tls.crt, and an unencrypted PEM key in tls.key",
                    e);
        }
    }

    private static TrustManager[] trustManagers(Tls tls) throws GeneralSecurityException, IOException {
        if (tls.mode() != Tls.Mode.VERIFY_FULL) {
            return new TrustManager[] {new AnyServer()};
        }
        KeyStore roots = null;
        if (tls.ca() != null) {
            roots = emptyStore();
            for (Certificate certificate : certificates(tls.ca())) {
                roots.setCertificateEntry("ca" + roots.size(), certificate);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(roots);
        return factory.getTrustManagers();
    }

    private static KeyManager[] keyManagers(Tls tls) throws GeneralSecurityException, IOException {
        if (tls.clientCertificate() == null || tls.clientKey() == null) {
            return new KeyManager[0];
        }
        Certificate[] chain = certificates(tls.clientCertificate());
        char[] password = new char[0];
        KeyStore store = emptyStore();
        store.setKeyEntry("client", PemKeys.privateKey(tls.clientKey(), chain[0].getPublicKey()), password, chain);
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, password);
        return factory.getKeyManagers();
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(String pem) throws GeneralSecurityException {
        Certificate[] found = CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8)))
                .toArray(Certificate[]::new);
        if (found.length == 0) {
            throw new GeneralSecurityException("no certificate");
        }
        return found;
    }

    /** The mode Require, like libpq's, encrypts without authenticating the server. */
    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
