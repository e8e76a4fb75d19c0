package io.sluice.tck;

/** How a test reaches the engine. */
enum Mode {
  EMBEDDED,
  REMOTE,
  REMOTE_FETCH_SIZE_1
}
