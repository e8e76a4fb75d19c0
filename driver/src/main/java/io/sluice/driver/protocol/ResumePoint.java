package io.sluice.driver.protocol;

/**
 * How far a result has read a subscription.
 *
 * @param subscription its identity, which only the engine understands
 */
public record ResumePoint(String subscription, long position) {}
