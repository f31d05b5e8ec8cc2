package dev.datamart.spi.connect;

import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.util.encoders.DecoderException;

/** A class of its own, since the JVM takes a fifth of a second to check the signature of the parser's library. */
final class PemKeys {
    private PemKeys() {}

    /** Reads PKCS#8, and the PKCS#1 and SEC1 forms that cert-manager writes by default. */
    static PrivateKey privateKey(String pem, PublicKey counterpart) throws GeneralSecurityException, IOException {
        // The parser would skip a block that is indented, as one pasted into YAML may be.
        try (PEMParser parser = new PEMParser(new StringReader(pem.replaceAll("(?m)^[ \\t]+", "")))) {
            for (Object block; (block = parser.readObject()) != null; ) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo key) {
                    return KeyFactory.getInstance(counterpart.getAlgorithm())
                            .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded()));
                }
            }
        } catch (DecoderException notBase64) {
            throw new IOException(notBase64);
        }
        throw new GeneralSecurityException("no key");
    }
}
