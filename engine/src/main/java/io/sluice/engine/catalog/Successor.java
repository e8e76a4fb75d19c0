package io.sluice.engine.catalog;

/**
 * A view that is being built to replace the one of its name. It is never stored.
 *
 * @param inputs what it uses, as that will be once it has taken its place
 */
public record Successor(CatalogEntry entry, Catalog inputs) {}
