package io.sluice.gateway.cli;

import io.sluice.connectors.client.mqtt.MqttOptions;
import io.sluice.engine.api.Engine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.avatica.Serialization;
import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.Gateway;
import io.sluice.planner.WarmUp;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "server",
    description = "Runs the gateway until it is stopped.",
    modelTransformer = SettingFlags.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
final class ServerCommand extends Subcommand implements Runnable {

  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The gateway's port; 0 for any free one. Default: ${DEFAULT-VALUE}.")
  int port = Port.GATEWAY;

  @Mixin AccessFlags accessFlags = new AccessFlags();

  @Mixin StorageFlags storageFlags = new StorageFlags();

  @Option(
      names = "--embedded-broker",
      paramLabel = "PORT",
      arity = "0..1",
      converter = Port.class,
      fallbackValue = "" + EmbeddedBroker.STANDARD_PORT,
      description =
          "Starts an MQTT broker on loopback, as the default MQTT connection. Default port:"
              + " ${FALLBACK-VALUE}.")
  @Nullable Integer brokerPort;

  @Option(
      names = "--init",
      paramLabel = "FILE.sql",
      description = "Runs these statements before the gateway listens.")
  @Nullable Path init;

  @Override
  public void run() {
    Settings given = storageFlags.applyTo(SettingFlags.read(spec()), spec().commandLine());
    Access access = accessFlags.read(given);
    if (brokerPort != null && given.text(Setting.MQTT).isPresent()) {
      throw mistake(
          "--embedded-broker and --mqtt both set the default MQTT connection, so give only one");
    }
    if (!given.text(Setting.MQTT).map(MqttOptions::isServer).orElse(true)) {
      throw mistake(
          "--mqtt must be a broker's address such as tcp://host:1883, with no login in it");
    }
    Optional<InitScript> script = Optional.ofNullable(init).map(InitScript::read);

    try (StopSignal stop = new StopSignal();
        EmbeddedBroker broker = brokerPort == null ? null : EmbeddedBroker.start(brokerPort)) {
      PrintWriter out = out();
      Settings settings = broker == null ? given : given.with(Setting.MQTT, broker.url());
      try (Engine engine = StorageFlags.startEngine(settings)) {
        script.ifPresent(statements -> statements.runOn(engine));
        try (Gateway gateway = Gateway.start(engine, settings, accessFlags.host, port, access)) {
          // Ready means that a first query is answered promptly.
          Serialization.warmUp();
          WarmUp.await();
          if (broker != null) {
            out.println("MQTT broker: " + broker.url());
          }
          out.println("Sluice is ready: " + gateway.jdbcUrl());
          out.println("Console: " + gateway.consoleUrl());
          out.println(StorageFlags.describe(settings));
          stop.requested().join();
        }
      }
      out.println("Sluice has stopped");
    }
  }
}
