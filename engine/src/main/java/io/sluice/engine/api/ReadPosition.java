package io.sluice.engine.api;

/**
 * How far a result has read a subscription, so that a new query can go on from there.
 *
 * @param subscription names it and the engine's run, so each result that goes on has a new one. It
 *     is refused by a subscription that was created anew, or restored from a backup that lacks the
 *     position.
 * @param position the result has dealt with the subscription's rows up to this one
 * @param rows how many rows the result has given, which count towards its LIMIT and its maxRows
 */
public record ReadPosition(String subscription, long position, long rows) {}
