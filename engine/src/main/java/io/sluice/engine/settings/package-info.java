/** The engine's settings, which are flags of the server and properties of embedded URLs. */
@NullMarked
package io.sluice.engine.settings;

import org.jspecify.annotations.NullMarked;
