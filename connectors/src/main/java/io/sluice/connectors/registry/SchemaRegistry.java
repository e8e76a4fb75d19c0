package io.sluice.connectors.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fetches and registers schemas. Each call waits for the registry, and throws a {@link
 * SluiceException} with {@code SOURCE_UNAVAILABLE} if trying again may help.
 */
final class SchemaRegistry {
  private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);
  private static final int MOST_REFERENCES = 100;
  private static final int SHOWN_OF_REFUSAL = 500;

  /** How long a replica of the registry may deny a schema that another has just taken. */
  private static final Duration REPLICA_LAG = Duration.ofSeconds(3);

  /** After a wait in vain there is none for this long, so that bad ids cannot hold a stream up. */
  private static final Duration BETWEEN_WAITS = Duration.ofSeconds(30);

  private static final long LAG_PAUSE_MILLIS = 250;

  private final RegistryHttp http;
  private volatile long nextWait = System.nanoTime();

  SchemaRegistry(RegistryHttp http) {
    this.http = http;
  }

  /** Throws {@code INVALID_VALUE} if the registry says that it has no such schema. */
  SchemaText fetch(int id) throws InterruptedException {
    return fetch("/schemas/ids/" + id, "schema with the id " + id, new HashMap<>());
  }

  /**
   * Gives the schema's id, and adds it to the subject unless it is there. A schema that it uses
   * goes under the subject of its name.
   *
   * @throws SluiceException with {@code INVALID_DEFINITION} if the registry refuses the schema
   */
  int register(String subject, SchemaText schema) throws InterruptedException {
    return register(subject, schema, new HashMap<>()).path("id").asInt();
  }

  /** {@code seen} has the schemas by path; one that is still being fetched is empty. */
  private SchemaText fetch(String path, String what, Map<String, Optional<SchemaText>> seen)
      throws InterruptedException {
    Optional<SchemaText> known = seen.get(path);
    if (known != null) {
      return known.orElseThrow(() -> Payloads.reject("The registry's " + what + " uses itself"));
    }
    if (seen.size() > MOST_REFERENCES) {
      throw Payloads.reject("The message's schema uses more than " + MOST_REFERENCES + " others");
    }
    seen.put(path, Optional.empty());
    RegistryHttp.Answer answer = getDespiteLag(path);
    if (NOT_FOUND.contains(answer.errorCode())) {
      throw Payloads.reject("The schema registry has no " + what);
    }
    JsonNode body = answer.body();
    if (answer.status() != 200 || !body.path("schema").isTextual()) {
      throw http.unexpected(answer);
    }
    Map<String, SchemaText> references = new LinkedHashMap<>();
    for (JsonNode reference : body.path("references")) {
      String subject = reference.path("subject").asText();
      int version = reference.path("version").asInt();
      references.put(
          reference.path("name").asText(),
          fetch(
              pathOf(subject) + "/versions/" + version + "?deleted=true",
              "version %d of the subject '%s'".formatted(version, subject),
              seen));
    }
    SchemaText schema =
        new SchemaText(
            body.path("schemaType").asText("AVRO"), body.path("schema").asText(), references);
    seen.put(path, Optional.of(schema));
    return schema;
  }

  private RegistryHttp.Answer getDespiteLag(String path) throws InterruptedException {
    RegistryHttp.Answer answer = http.ask(path, null);
    long start = System.nanoTime();
    if (start - nextWait < 0) {
      return answer;
    }
    while (NOT_FOUND.contains(answer.errorCode())) {
      if (System.nanoTime() - start > REPLICA_LAG.toNanos()) {
        nextWait = System.nanoTime() + BETWEEN_WAITS.toNanos();
        break;
      }
      Thread.sleep(LAG_PAUSE_MILLIS);
      answer = http.ask(path, null);
    }
    return answer;
  }

  /** Gives the registry's entry, with its id and its version. */
  private JsonNode register(String subject, SchemaText schema, Map<String, JsonNode> done)
      throws InterruptedException {
    ObjectNode request =
        RegistryHttp.JSON
            .createObjectNode()
            .put("schemaType", schema.type())
            .put("schema", schema.text());
    ArrayNode references = request.putArray("references");
    for (Map.Entry<String, SchemaText> used : schema.references().entrySet()) {
      JsonNode entry = done.get(used.getKey());
      if (entry == null) {
        entry = register(used.getKey(), used.getValue(), done);
        done.put(used.getKey(), entry);
      }
      references
          .addObject()
          .put("name", used.getKey())
          .put("subject", used.getKey())
          .put("version", entry.path("version").asInt());
    }
    // Looking comes first, as it needs only the right to read.
    RegistryHttp.Answer answer = http.ask(pathOf(subject), request);
    if (NOT_FOUND.contains(answer.errorCode())) {
      requireId(http.ask(pathOf(subject) + "/versions", request), subject);
      answer = http.ask(pathOf(subject), request);
    }
    requireId(answer, subject);
    return answer.body();
  }

  private void requireId(RegistryHttp.Answer answer, String subject) {
    if ((answer.status() == 409 || answer.status() == 422) && answer.errorCode() != 0) {
      String reason = answer.body().path("message").asText();
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The schema registry refuses the schema of the rows for the subject '%s': %s"
              .formatted(
                  subject, reason.substring(0, Math.min(reason.length(), SHOWN_OF_REFUSAL))));
    }
    if (answer.status() != 200 || !answer.body().path("id").isInt()) {
      throw http.unexpected(answer);
    }
  }

  private static String pathOf(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, StandardCharsets.UTF_8).replace("+", "%20");
  }
}
