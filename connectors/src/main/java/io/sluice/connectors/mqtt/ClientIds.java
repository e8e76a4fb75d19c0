package io.sluice.connectors.mqtt;

import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps client ids apart, since a broker drops the older of two clients that share one. */
final class ClientIds {
  private final Set<String> inUse = ConcurrentHashMap.newKeySet();

  /** The wanted id if it is free, else that id with a number; with none wanted, a random one. */
  String take(Optional<String> wanted) {
    // MQTT 3.1 allows 23 characters.
    String base =
        wanted.orElseGet(
            () ->
                "sluice" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits()));
    String id = base;
    for (int number = 2; !inUse.add(id); number++) {
      id = base + "-" + number;
    }
    return id;
  }

  void release(String id) {
    inUse.remove(id);
  }
}
