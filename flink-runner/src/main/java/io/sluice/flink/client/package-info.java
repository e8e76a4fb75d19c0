/** Builds jobs, and talks to the job manager. */
@NullMarked
package io.sluice.flink.client;

import org.jspecify.annotations.NullMarked;
