package io.sluice.benchmarks.history;

import org.jspecify.annotations.Nullable;

/** One report of a device. Its time is in epoch milliseconds. */
record Reading(
    long ts,
    String device,
    String site,
    String status,
    double temperature,
    @Nullable Double humidity,
    @Nullable Integer rssi) {
  /** A missing humidity is left out and a missing signal strength is null, since fleets do both. */
  String json() {
    return "{\"ts\":"
        + ts
        + ",\"device\":\""
        + device
        + "\",\"site\":\""
        + site
        + "\",\"status\":\""
        + status
        + "\",\"temperature\":"
        + temperature
        + (humidity == null ? "" : ",\"humidity\":" + humidity)
        + ",\"rssi\":"
        + rssi
        + "}";
  }
}
