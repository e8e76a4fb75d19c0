package io.sluice.gateway.cli;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.demo.Demo;
import io.sluice.gateway.http.Gateway;
import java.io.PrintWriter;
import java.net.BindException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Runs a broker, simulated sensors and the gateway, and prints a live query.",
    sortOptions = false,
    usageHelpWidth = 100)
final class DemoCommand extends Subcommand implements Callable<Integer> {

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "Stops after the query has run this long. Default: at Ctrl-C.")
  @Nullable Integer seconds;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The gateway's port, if it is free; 0 for any. Default: ${DEFAULT-VALUE}.")
  int port = Port.GATEWAY;

  @Option(
      names = "--broker-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The broker's port, if it is free; 0 for any. Default: ${DEFAULT-VALUE}.")
  int brokerPort = EmbeddedBroker.STANDARD_PORT;

  @Override
  public Integer call() throws SQLException, ExecutionException, InterruptedException {

    if (seconds != null && seconds <= 0) {
      throw mistake("--seconds is " + seconds + ", but must be 1 or more");
    }
    PrintWriter out = out();
    try (StopSignal stop = new StopSignal()) {
      try (EmbeddedBroker broker = listen(brokerPort, EmbeddedBroker::start, out)) {
        serve(broker.url(), stop, out);
      }
      out.println("The demo has stopped");
    }
    return ExitCode.OK;
  }

  private void serve(String brokerUrl, StopSignal stop, PrintWriter out)
      throws SQLException, ExecutionException, InterruptedException {
    Settings settings = Settings.DEFAULTS.with(Setting.MQTT, brokerUrl);
    try (Engine engine = LocalEngine.start(settings);
        Gateway gateway =
            listen(port, free -> Gateway.start(engine, settings, "127.0.0.1", free), out)) {
      out.println("Simulated sensors publish to " + brokerUrl);
      out.println(
          "Connect your own tools to " + gateway.jdbcUrl() + " with the driver sluice-jdbc.jar");
      out.println("Open the console at " + gateway.consoleUrl());
      out.println("Ctrl-C stops the demo");
      out.println();
      try (Demo demo = Demo.start(gateway.jdbcUrl(), brokerUrl, out)) {
        CompletableFuture<Object> over = CompletableFuture.anyOf(stop.requested(), demo.ended());
        (seconds == null ? over : over.completeOnTimeout(null, seconds, TimeUnit.SECONDS)).get();
      }
    }
  }

  private static <T> T listen(int wishedPort, IntFunction<T> startOn, PrintWriter out) {
    try {
      return startOn.apply(wishedPort);
    } catch (SluiceException e) {
      if (!(e.getCause() instanceof BindException)) {
        throw e;
      }
      out.println("Port " + wishedPort + " is taken, so the demo uses a free one");
      return startOn.apply(Port.ANY);
    }
  }
}
