package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/** An MQTT broker on loopback. It admits anonymous clients, and one user who must log in. */
final class TestBroker implements AutoCloseable {
  static final String USER = "ann";
  static final String PASSWORD = "0123";

  private final ActiveMQServer server;
  private final Socket publisher;

  /** Port 0 lets the system choose. Each further acceptor is a string of parameters. */
  TestBroker(Path directory, int port, String... acceptors) throws Exception {
    Configuration configuration =
        new ConfigurationImpl()
            .setPersistenceEnabled(false)
            .setJMXManagementEnabled(false)
            .addAcceptorConfiguration("0", "tcp://127.0.0.1:" + port + "?protocols=MQTT");
    configuration.setBrokerInstance(directory.toFile());
    for (int i = 0; i < acceptors.length; i++) {
      configuration.addAcceptorConfiguration(
          String.valueOf(i + 1), "tcp://127.0.0.1:0?protocols=MQTT;" + acceptors[i]);
    }
    server = ActiveMQServers.newActiveMQServer(configuration, null, new Logins(), false);
    server.start();
    publisher = new Socket(InetAddress.getLoopbackAddress(), port(0));
    send(0x10, HexFormat.of().parseHex("00044d51545404020000000170"));
  }

  int port(int acceptor) {
    return server.getRemotingService().getAcceptor(String.valueOf(acceptor)).getActualPort();
  }

  String url() {
    return "tcp://127.0.0.1:" + port(0);
  }

  /** How many messages wait in each session that the broker keeps for the topic. */
  List<Long> backlogs(String topic) throws Exception {
    return server.getPostOffice().listQueuesForAddress(SimpleString.of(topic)).stream()
        .map(queue -> queue.getMessageCount())
        .toList();
  }

  /** At QoS 1, and by hand, since Paho refuses some valid topics. */
  void publish(String topic, String payload) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(body);
    out.writeShort(Fixture.bytes(topic).length);
    out.write(Fixture.bytes(topic));
    out.writeShort(1);
    out.write(Fixture.bytes(payload));
    send(0x32, body.toByteArray());
  }

  @Override
  public void close() throws IOException {
    publisher.close();
    try {
      server.stop();
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private void send(int header, byte[] body) throws IOException {
    ByteArrayOutputStream packet = new ByteArrayOutputStream();
    packet.write(header);
    for (int length = body.length; length > 0; length >>= 7) {
      packet.write(length > 0x7F ? length | 0x80 : length);
    }
    packet.write(body);
    packet.writeTo(publisher.getOutputStream());
    assertThat(publisher.getInputStream().readNBytes(4)).as("acknowledgement").hasSize(4);
  }

  private static final class Logins implements ActiveMQSecurityManager {
    @Override
    public boolean validateUser(String user, String password) {
      return user == null || (user.equals(USER) && PASSWORD.equals(password));
    }

    @Override
    public boolean validateUserAndRole(
        String user, String password, Set<Role> roles, CheckType check) {
      return validateUser(user, password);
    }
  }
}
