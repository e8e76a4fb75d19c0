package io.sluice.tck.outside;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.process.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A Kafka broker on loopback, in a process of its own. The profile {@code kafka} brings its jars.
 */
public final class Kafka implements AutoCloseable {
  public static final String USER = "plant";
  public static final String PASSWORD = "s3 \"cret\\";

  static final String STORE_PASSWORD = "not-secret";

  private final Path directory;
  private final int port = Ports.free();
  private final int securePort = Ports.free();
  private final Admin admin;
  private final KafkaProducer<String, String> producer;
  private Child process;

  /** Keeps its data in the directory. A setting is a line of its {@code server.properties}. */
  public Kafka(Path directory, String... settings) throws Exception {
    this.directory = directory;
    createCertificate();
    Files.writeString(
        directory.resolve("server.properties"), configuration() + String.join("\n", settings));
    try (Child format =
        java(
            "kafka.tools.StorageTool",
            "format",
            "-t",
            "sluice-test-cluster-0A",
            "-c",
            "server.properties")) {
      assertThat(format.awaitExit()).as(format.errors()).isZero();
    }
    start();
    admin = Admin.create(client());
    producer = newProducer(Map.of());
  }

  /** The listener that needs no login. */
  public String server() {
    return "127.0.0.1:" + port;
  }

  /** The port that needs TLS, by {@link #certificate}, and a login by PLAIN or SCRAM-SHA-256. */
  public int securePort() {
    return securePort;
  }

  public Path certificate() {
    return directory.resolve("server.pem");
  }

  public Admin admin() {
    return admin;
  }

  /** Returns once each partition takes records. */
  public void createTopic(String topic, int partitions, Map<String, String> settings)
      throws Exception {
    admin
        .createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)))
        .all()
        .get();
    // A producer that had asked would bring the topic back after its deletion.
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (int partition = 0; partition < partitions; partition++) {
      ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> admin.listOffsets(ends).all().get().size() == partitions);
  }

  /** Returns once the broker has the records. */
  public void send(String topic, int partition, String key, String... values) throws Exception {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (String value : values) {
      sent.add(producer.send(new ProducerRecord<>(topic, partition, key, value)));
    }
    for (Future<RecordMetadata> record : sent) {
      record.get();
    }
  }

  public KafkaProducer<String, String> newProducer(Map<String, Object> settings) {
    Map<String, Object> properties = new HashMap<>(client());
    properties.putAll(settings);
    return new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
  }

  /** All that the topic holds now, in order within each partition. */
  public List<ConsumerRecord<String, String>> read(String topic) {
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(client(), new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList());
      consumer.seekToBeginning(consumer.assignment());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
      return records;
    }
  }

  public void start() throws IOException {
    process = java("kafka.Kafka", "server.properties");
    process.awaitOutput("Kafka Server started");
  }

  /** As an operator would, so that it starts again without a recovery. */
  public void stop() throws IOException, InterruptedException {
    process.signal("TERM");
    process.awaitExit();
    process.close();
    process = null;
  }

  @Override
  public void close() throws IOException {
    admin.close(Duration.ZERO);
    producer.close(Duration.ZERO);
    if (process != null) {
      process.close();
    }
  }

  private Map<String, Object> client() {
    return Map.of(
        "bootstrap.servers", server(), "fetch.max.wait.ms", 10, "metadata.max.age.ms", 500);
  }

  private String configuration() {
    return """
    process.roles=broker,controller
    node.id=1
    log.dirs=data
    listeners=PLAINTEXT://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
    controller.listener.names=CONTROLLER
    controller.quorum.voters=1@127.0.0.1:%<d
    auto.create.topics.enable=false
    broker.heartbeat.interval.ms=300
    log.cleaner.enable=false
    log.index.size.max.bytes=65536
    offsets.topic.replication.factor=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    transaction.state.log.num.partitions=1
    ssl.keystore.location=server.p12
    ssl.keystore.password=%s
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
    listener.name.sasl_ssl.plain.sasl.jaas.config=\
    org.apache.kafka.common.security.plain.PlainLoginModule required user_%s='%s';
    listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=\
    org.apache.kafka.common.security.scram.ScramLoginModule required;
    """
        .formatted(
            port,
            securePort,
            Ports.free(),
            STORE_PASSWORD,
            USER,
            PASSWORD.replace("\\", "\\".repeat(4)));
  }

  private void createCertificate() throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    for (String action :
        List.of(
            "-genkeypair -keyalg EC -dname CN=kafka -ext san=ip:127.0.0.1",
            "-exportcert -rfc -file server.pem")) {
      List<String> command = new ArrayList<>(List.of(keytool));
      command.addAll(
          List.of((action + " -keystore server.p12 -storepass " + STORE_PASSWORD).split(" ")));
      try (Child child = new Child(new ProcessBuilder(command).directory(directory.toFile()))) {
        assertThat(child.awaitExit()).as(child.errors()).isZero();
      }
    }
  }

  private Child java(String... command) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.logFile=System.out",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
                "-cp",
                System.getProperty("java.class.path")));
    arguments.addAll(List.of(command));
    return Child.java(directory, arguments);
  }
}
