package io.sluice.engine.log;

/**
 * How much a cursor gives of its log, for a reader that has no checkpoints.
 *
 * @param endEvent its input ends with the entry that brings the journal to so many events
 * @param pieceBytes a larger entry is given in pieces
 */
public record CursorBounds(long endEvent, long pieceBytes) {
  static final CursorBounds NONE = new CursorBounds(Long.MAX_VALUE, Long.MAX_VALUE);
}
