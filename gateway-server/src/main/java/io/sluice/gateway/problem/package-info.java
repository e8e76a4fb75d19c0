/** Reports of events that a query could not use, capped in a flood. */
@NullMarked
package io.sluice.gateway.problem;

import org.jspecify.annotations.NullMarked;
