package io.sluice.gateway.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrowserGuardTest {
  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, LOCALHOST, true",
    "127.0.0.1, [::1], true",
    "127.0.0.1, 192.0.2.1, false",
    "127.0.0.1, sluice, true",
    "0.0.0.0, 192.0.2.1, true",
    "0.0.0.0, [2001:db8::1], true",
    "0.0.0.0, sluice, true",
    "0.0.0.0, rebound.example, false",
    "0.0.0.0, 192.0.2.1.example, false"
  })
  void anAnonymousGatewayServesOnlyItsOwnNames(String listensOn, String host, boolean served) {
    BrowserGuard guard = new BrowserGuard(new InetSocketAddress(listensOn, 0), List.of("sluice"));

    assertThat(guard.hostRefusal(host).isEmpty()).isEqualTo(served);
  }
}
