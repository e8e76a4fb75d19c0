package io.sluice.connectors.tls;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.ConfigFiles;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** The keys that set up TLS, under eKuiper's names, and the context that they describe. */
public final class Tls {
  private static final Option<String> ROOT_CA_PATH =
      Option.text("ROOT_CA_PATH", "A PEM file of the certificates to trust.").visible();
  private static final Option<String> CERTIFICATION_PATH =
      Option.text("CERTIFICATION_PATH", "It names a PEM file of the client's certificate chain.")
          .visible();
  private static final Option<String> PRIVATE_KEY_PATH =
      Option.text("PRIVATE_KEY_PATH", "It names a PEM file of the client's private key.").visible();
  private static final Option<Boolean> INSECURE_SKIP_VERIFY =
      Option.flag("INSECURE_SKIP_VERIFY", "Whether to trust any server.").withDefault("false");

  public static final List<Option<?>> OPTIONS =
      List.of(ROOT_CA_PATH, CERTIFICATION_PATH, PRIVATE_KEY_PATH, INSECURE_SKIP_VERIFY);

  private final Options options;
  private final Environment environment;

  public Tls(Options options, Environment environment) {
    this.options = options;
    this.environment = environment;
  }

  /** Whether the keys ask for anything but the defaults. */
  public static boolean isConfigured(Options options) {
    return options.get(INSECURE_SKIP_VERIFY)
        || Stream.of(ROOT_CA_PATH, CERTIFICATION_PATH, PRIVATE_KEY_PATH).anyMatch(options::isGiven);
  }

  public static boolean skipsVerification(Options options) {
    return options.get(INSECURE_SKIP_VERIFY);
  }

  /** Reads the files anew, so that a reconnection picks up a renewed certificate. */
  public SSLContext newContext() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      if (options.isGiven(CERTIFICATION_PATH) != options.isGiven(PRIVATE_KEY_PATH)) {
        throw options.refuse(
            options.isGiven(CERTIFICATION_PATH) ? PRIVATE_KEY_PATH : CERTIFICATION_PATH,
            "a client's certificate and key go together");
      }
      if (environment.replacesConnectors()) {
        context.init(null, new TrustManager[0], null);
      } else {
        context.init(keyManagers(), trustManagers(), null);
      }
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new SluiceException(ErrorCode.INVALID_DEFINITION, "TLS cannot be set up: " + e, e);
    }
  }

  private KeyManager @Nullable [] keyManagers() throws GeneralSecurityException, IOException {
    if (!options.isGiven(CERTIFICATION_PATH)) {
      return null;
    }
    List<Certificate> chain = certificates(CERTIFICATION_PATH);
    PrivateKey key;
    try {
      key = Pem.privateKey(read(PRIVATE_KEY_PATH), chain.get(0).getPublicKey());
    } catch (GeneralSecurityException e) {
      throw options.refuse(
          PRIVATE_KEY_PATH, "it must hold the certificate's private key in PEM, not encrypted");
    }
    return Pem.keyManagers(key, chain);
  }

  private TrustManager @Nullable [] trustManagers() throws GeneralSecurityException, IOException {
    if (options.get(INSECURE_SKIP_VERIFY)) {
      return new TrustManager[] {new TrustAnyServer()};
    }
    if (!options.isGiven(ROOT_CA_PATH)) {
      return null;
    }
    KeyStore store = emptyStore();
    for (Certificate certificate : certificates(ROOT_CA_PATH)) {
      store.setCertificateEntry("root" + store.size(), certificate);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private List<Certificate> certificates(Option<String> file) {
    try {
      return Pem.certificates(read(file));
    } catch (GeneralSecurityException e) {
      throw options.refuse(file, "it must hold certificates in PEM");
    }
  }

  private String read(Option<String> file) {
    return ConfigFiles.read(file, options, environment).orElseThrow();
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }

  private static final class TrustAnyServer extends X509ExtendedTrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
