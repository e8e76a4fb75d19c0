package io.sluice.connectors.tls;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;

/** Reads certificates and keys from PEM text. */
public final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z ]+)-----([A-Za-z0-9+/=\\s]+)-----END");
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

  private Pem() {}

  /** At least one. */
  public static List<Certificate> certificates(String text) throws GeneralSecurityException {
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    List<Certificate> certificates = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
      if (block.group(1).equals("CERTIFICATE")) {
        certificates.add(factory.generateCertificate(new ByteArrayInputStream(content(block))));
      }
    }
    if (certificates.isEmpty()) {
      throw new GeneralSecurityException("No certificate");
    }
    return certificates;
  }

  /** What presents the certificates, the first of which is the key's. */
  public static KeyManager[] keyManagers(PrivateKey key, List<Certificate> chain)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    store.setKeyEntry("own", key, new char[0], chain.toArray(Certificate[]::new));
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, new char[0]);
    return factory.getKeyManagers();
  }

  public static PrivateKey privateKey(String text, PublicKey counterpart)
      throws GeneralSecurityException {
    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
      if (block.group(1).endsWith("PRIVATE KEY")) {
        byte[] key = content(block);
        byte[] pkcs8 = block.group(1).equals("PRIVATE KEY") ? key : wrap(key, counterpart);
        return KeyFactory.getInstance(counterpart.getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
      }
    }
    throw new GeneralSecurityException("No private key");
  }

  // The JDK reads only PKCS #8, which is OpenSSL's older RSA or EC form after the name of its
  // algorithm. The public key starts with that same name.
  private static byte[] wrap(byte[] key, PublicKey counterpart) {
    byte[] encoded = counterpart.getEncoded();
    int start = 2 + (encoded[1] < 0 ? encoded[1] & 0x7F : 0);
    byte[] algorithm = Arrays.copyOfRange(encoded, start, start + 2 + (encoded[start + 1] & 0x7F));
    return element(SEQUENCE, VERSION_ZERO, algorithm, element(OCTET_STRING, key));
  }

  private static byte[] element(int tag, byte[]... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(content::writeBytes);
    int length = content.size();
    ByteArrayOutputStream element = new ByteArrayOutputStream();
    element.write(tag);
    if (length > 0x7F) {
      element.write(length > 0xFF ? 0x82 : 0x81);
    }
    if (length > 0xFF) {
      element.write(length >> 8);
    }
    element.write(length);
    element.writeBytes(content.toByteArray());
    return element.toByteArray();
  }

  private static byte[] content(Matcher block) throws GeneralSecurityException {
    try {
      return Base64.getMimeDecoder().decode(block.group(2));
    } catch (IllegalArgumentException e) {
      throw new GeneralSecurityException(e);
    }
  }
}
