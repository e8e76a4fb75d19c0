package io.sluice.driver.connector;

import java.util.ResourceBundle;

/** The name and version of this build. */
public final class Product {
  public static final String NAME = "Sluice";
  public static final String VERSION =
      ResourceBundle.getBundle(Product.class.getName() + "Build").getString("version");
  public static final int MAJOR_VERSION = Integer.parseInt(VERSION.split("\\.")[0]);
  public static final int MINOR_VERSION = Integer.parseInt(VERSION.split("\\.")[1]);

  private Product() {}
}
