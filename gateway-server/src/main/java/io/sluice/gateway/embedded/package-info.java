/** Serves {@code jdbc:sluice:mem:} URLs with an engine in the client's own JVM. */
@NullMarked
package io.sluice.gateway.embedded;

import org.jspecify.annotations.NullMarked;
