package io.sluice.engine.api;

/**
 * How far a result has read a subscription, so that a new query can go on from there.
 *
 * @param subscription its identity, which survives restarts and edits. One that was dropped and
 *     created again has another, as has one in another data directory or memory engine.
 * @param position the result has dealt with the subscription's rows up to this one
 * @param rows how many rows the result has given, which count towards its LIMIT and its maxRows
 */
public record Bookmark(String subscription, long position, long rows) {}
