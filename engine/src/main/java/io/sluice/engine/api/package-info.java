/** What the engine offers to the wire: statements in, rows and warnings out. */
@NullMarked
package io.sluice.engine.api;

import org.jspecify.annotations.NullMarked;
