<?xml version="1.0" encoding="UTF-8"?>
<!-- What the inputs for FOP and Typst have in common. -->
<xsl:transform version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:variable name="prices" select="document('prices.xml', /)"/>
  <xsl:key name="price" match="Price" use="@sku"/>
  <xsl:key name="references" match="XRef | Link" use="@target"/>
  <xsl:key name="terms" match="Key" use="@type"/>
  <xsl:key name="same-term" match="Key" use="concat(@type, ' ', @value)"/>

  <xsl:template name="price">
    <xsl:variable name="sku" select="@sku"/>
    <xsl:for-each select="$prices"><xsl:value-of select="key('price', $sku)"/></xsl:for-each>
  </xsl:template>

  <!-- The number of columns that an entry covers. -->
  <xsl:template name="span">
    <xsl:variable name="columns" select="ancestor::tgroup[1]/colspec"/>
    <xsl:value-of select="1 + count($columns[@colname = current()/@nameend]/preceding-sibling::colspec)
                            - count($columns[@colname = current()/@namest]/preceding-sibling::colspec)"/>
  </xsl:template>

  <!-- Each term of an index once, in order. -->
  <xsl:template name="terms">
    <xsl:apply-templates mode="index" select="key('terms', @type)
        [generate-id() = generate-id(key('same-term', concat(@type, ' ', @value)))]">
      <xsl:sort select="@value"/>
    </xsl:apply-templates>
  </xsl:template>

  <xsl:template match="Key | Image | Word | colspec"/>
</xsl:transform>
