package io.sluice.tck.outside;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What can happen to a topic behind its readers' backs. */
public record TopicAccidents(Kafka kafka, Path brokerDirectory, String topic) {
  private static final String SEGMENT = "0".repeat(20) + ".log";

  public void delete() throws Exception {
    kafka.admin().deleteTopics(List.of(topic)).all().get();
    eventually(() -> assertThat(exists()).isFalse());
  }

  public boolean exists() throws Exception {
    return kafka.admin().listTopics().names().get().contains(topic);
  }

  /** Writes an event {@code {"n":..}} for each number. */
  public void send(int partition, int... numbers) throws Exception {
    // A producer that has written before would remember the old topic, or its old sequence.
    try (KafkaProducer<String, String> producer = kafka.newProducer(Map.of())) {
      for (int n : numbers) {
        producer.send(new ProducerRecord<>(topic, partition, null, "{\"n\":" + n + "}")).get();
      }
    }
  }

  /** The size of the first partition's log. */
  public long logBytes() throws IOException {
    return Files.size(partition().resolve(SEGMENT));
  }

  /** Leaves a stopped broker as a power cut does, that took the end of the first partition. */
  public void loseLogAfter(long bytes) throws IOException {
    try (FileChannel log =
        FileChannel.open(partition().resolve(SEGMENT), StandardOpenOption.WRITE)) {
      log.truncate(bytes);
    }
    for (String sign : List.of(".kafka_cleanshutdown", "recovery-point-offset-checkpoint")) {
      Files.deleteIfExists(partition().resolveSibling(sign));
    }
  }

  private Path partition() {
    return brokerDirectory.resolve("data").resolve(topic + "-0");
  }
}
