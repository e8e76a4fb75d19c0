/** Reports of events that a query could not use, capped in a flood. */
@NullMarked
package io.sluice.engine.problem;

import org.jspecify.annotations.NullMarked;
