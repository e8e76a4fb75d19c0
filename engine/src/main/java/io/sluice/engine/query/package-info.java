/** Running queries: their backlog, their operators and their end. */
@NullMarked
package io.sluice.engine.query;

import org.jspecify.annotations.NullMarked;
