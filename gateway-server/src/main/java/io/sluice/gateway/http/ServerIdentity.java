package io.sluice.gateway.http;

import io.sluice.connectors.tls.Pem;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate and key with which a gateway speaks TLS. */
public final class ServerIdentity {
  private static final Logger LOG = LoggerFactory.getLogger(ServerIdentity.class);

  private final SSLContext context;

  private ServerIdentity(SSLContext context) {
    this.context = context;
  }

  /** Reads PEM files: the gateway's certificate and then its issuers', and its key. */
  public static ServerIdentity read(Path certificateFile, Path keyFile) {
    List<Certificate> chain;
    try {
      chain = Pem.certificates(text("--tls-cert", certificateFile));
    } catch (GeneralSecurityException e) {
      throw refusal("--tls-cert", certificateFile, "it holds no certificate in PEM");
    }
    X509Certificate own = (X509Certificate) chain.get(0);
    try {
      PrivateKey key = Pem.privateKey(text("--tls-key", keyFile), own.getPublicKey());
      if (!arePair(key, own.getPublicKey())) {
        throw refusal("--tls-key", keyFile, "it is not the key of the first certificate");
      }
      warnIfNotValid(own, certificateFile);
      return new ServerIdentity(newContext(key, chain));
    } catch (GeneralSecurityException | IOException e) {
      throw refusal(
          "--tls-key", keyFile, "it must hold the certificate's private key in PEM, not encrypted");
    }
  }

  SslContextFactory.Server newFactory() {
    SslContextFactory.Server factory = new SslContextFactory.Server();
    factory.setSslContext(context);
    factory.setRenegotiationAllowed(false);
    return factory;
  }

  private static SSLContext newContext(PrivateKey key, List<Certificate> chain)
      throws GeneralSecurityException, IOException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(Pem.keyManagers(key, chain), null, null);
    return context;
  }

  /** A wrong key would otherwise show only as failed handshakes. */
  private static boolean arePair(PrivateKey key, PublicKey counterpart)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "EC" -> "SHA256withECDSA";
              case "EdDSA" -> "EdDSA";
              default -> "SHA256withRSA";
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(counterpart);
    return signature.verify(signed);
  }

  private static void warnIfNotValid(X509Certificate certificate, Path file) {
    try {
      certificate.checkValidity();
    } catch (CertificateException e) {
      LOG.warn("The certificate in {} is not valid now ({}). Renew it", file, e.getMessage());
    }
  }

  private static String text(String flag, Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw refusal(flag, file, Files.exists(file) ? "it cannot be read" : "there is no such file");
    }
  }

  private static SluiceException refusal(String flag, Path file, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_VALUE, "Cannot use %s %s: %s".formatted(flag, file, reason));
  }
}
