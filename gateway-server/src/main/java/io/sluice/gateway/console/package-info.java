/**
 * The console's files, and the answers to its calls. They serve that page alone, and may change.
 */
@NullMarked
package io.sluice.gateway.console;

import org.jspecify.annotations.NullMarked;
