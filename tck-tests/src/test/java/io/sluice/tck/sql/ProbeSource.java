package io.sluice.tck.sql;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** A plug-in source that shows a test which instances are open, and lets it send through them. */
public final class ProbeSource implements SourceType {
  private static final Map<String, List<SourceListener>> OPEN = new ConcurrentHashMap<>();

  /** An engine with this plug-in, and the stream {@code s (v BIGINT)} on a new topic. */
  record Probe(Database database, String topic) implements AutoCloseable {
    static Probe start(Path config, String keys, Map<String, ?> settings)
        throws IOException, SQLException {
      return start(config, null, keys, settings);
    }

    /** With a data directory, if one is given. */
    static Probe start(Path config, Path data, String keys, Map<String, ?> settings)
        throws IOException, SQLException {
      Path jar = Files.createDirectories(config.resolve("plugins")).resolve("probe.jar");
      try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar))) {
        output.putNextEntry(new JarEntry("META-INF/services/" + SourceType.class.getName()));
        output.write(ProbeSource.class.getName().getBytes(StandardCharsets.UTF_8));
      }
      Map<String, Object> all = new HashMap<>(settings);
      all.put("configDir", config);
      Probe probe =
          new Probe(
              data == null ? new Database(all) : new Database(data, all),
              UUID.randomUUID().toString());
      OPEN.put(probe.topic, new CopyOnWriteArrayList<>());
      probe.database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='probe', DATASOURCE='%s', %s)"
              .formatted(probe.topic, keys));
      return probe;
    }

    int instances() {
      return OPEN.get(topic).size();
    }

    /** A further stream {@code name (v BIGINT)} on a topic of its own. */
    Probe beside(String name, String keys) throws SQLException {
      Probe probe = new Probe(database, UUID.randomUUID().toString());
      OPEN.put(probe.topic, new CopyOnWriteArrayList<>());
      database.run(
          "CREATE STREAM %s (v BIGINT) WITH (TYPE='probe', DATASOURCE='%s', %s)"
              .formatted(name, probe.topic, keys));
      return probe;
    }

    List<SourceListener> listeners() {
      return OPEN.get(topic);
    }

    void send(String... payloads) throws InterruptedException {
      for (SourceListener listener : OPEN.get(topic)) {
        for (String payload : payloads) {
          listener.onMessage(new Message(payload.getBytes(StandardCharsets.UTF_8), List.of()));
        }
      }
    }

    @Override
    public void close() throws SQLException {
      database.close();
    }
  }

  @Override
  public String name() {
    return "probe";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(DATASOURCE);
  }

  @Override
  public Source define(Options options, Environment environment) {
    List<SourceListener> listeners = OPEN.get(options.get(DATASOURCE));
    return new Source() {
      @Override
      public List<Field> metadata() {
        return List.of(
            new Field("retained", DataType.BOOLEAN),
            new Field("timestamp", DataType.DATETIME),
            new Field("headers", DataType.ANY));
      }

      @Override
      public SourceInstance open(Codec codec, SourceListener listener) {
        listeners.add(listener);
        return () -> listeners.remove(listener);
      }
    };
  }
}
