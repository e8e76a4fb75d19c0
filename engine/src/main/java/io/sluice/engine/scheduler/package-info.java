/** The threads that all queries and sources share. */
@NullMarked
package io.sluice.engine.scheduler;

import org.jspecify.annotations.NullMarked;
