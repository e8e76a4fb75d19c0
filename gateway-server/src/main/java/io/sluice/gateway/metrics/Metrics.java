package io.sluice.gateway.metrics;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.sluice.engine.api.Engine;
import io.sluice.gateway.login.Logins;
import io.sluice.gateway.session.Sessions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The metrics of the JVM and of one gateway. They cost nothing until they are first asked for. */
public final class Metrics implements AutoCloseable {
  private final Engine engine;
  private final Sessions sessions;
  private final Logins logins;
  private @Nullable PrometheusMeterRegistry jvm;
  private @Nullable JvmGcMetrics collections;

  public Metrics(Engine engine, Sessions sessions, Logins logins) {
    this.engine = engine;
    this.sessions = sessions;
    this.logins = logins;
  }

  /** All metrics, in Prometheus's text format. */
  public synchronized String scrape() {
    // A registry for each moment, so that what has been dropped leaves no series behind.
    PrometheusMeterRegistry now = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      MeterWriter readings = new MeterWriter(now);
      readings.gauge("connections", "Open client connections", sessions.count());
      readings.counter(
          "logins.refused", "Requests with a wrong user or password", logins.refusedCount());
      EngineMetrics.read(engine.status(), readings);
      return now.scrape() + jvm().scrape();
    } finally {
      now.close();
    }
  }

  @Override
  public synchronized void close() {
    if (collections != null) {
      collections.close();
    }
  }

  private PrometheusMeterRegistry jvm() {
    if (jvm == null) {
      jvm = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
      collections = new JvmGcMetrics();
      for (MeterBinder binder :
          List.of(
              collections,
              new JvmMemoryMetrics(),
              new JvmThreadMetrics(),
              new ProcessorMetrics(),
              new FileDescriptorMetrics(),
              new UptimeMetrics())) {
        binder.bindTo(jvm);
      }
    }
    return jvm;
  }
}
