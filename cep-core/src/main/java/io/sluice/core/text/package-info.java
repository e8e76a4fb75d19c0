/** The spelling of durations, sizes and suggestions in settings and messages. */
@NullMarked
package io.sluice.core.text;

import org.jspecify.annotations.NullMarked;
