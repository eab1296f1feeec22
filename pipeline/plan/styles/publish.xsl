<?xml version="1.0" encoding="UTF-8"?>
<!-- Galley's built-in stylesheet. It runs once for each listing, and once for the catalog around them.
     A project's styles/publish.xsl can build on it with <xsl:import href="galley:publish.xsl"/>. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="xml" encoding="UTF-8" doctype-system="catalog.dtd"/>

  <xsl:template match="/catalog">
    <Catalog><xsl:copy-of select="@*"/><xsl:apply-templates select="* | processing-instruction()"/></Catalog>
  </xsl:template>

  <xsl:template match="/catalog/word">
    <Word><xsl:copy-of select="@*"/></Word>
  </xsl:template>

  <xsl:template match="/catalog/index">
    <Index><xsl:copy-of select="@*"/></Index>
  </xsl:template>

  <xsl:template match="/front">
    <Front>
      <xsl:copy-of select="@*"/>
      <xsl:for-each select="cover"><Cover><xsl:apply-templates/></Cover></xsl:for-each>
      <xsl:for-each select="intro"><Intro><xsl:apply-templates/></Intro></xsl:for-each>
      <xsl:for-each select="back"><Back><xsl:apply-templates/></Back></xsl:for-each>
    </Front>
  </xsl:template>

  <xsl:template match="/listing">
    <xsl:choose>
      <xsl:when test="@kind = 'product'"><ProductListing><xsl:call-template name="listing"/></ProductListing></xsl:when>
      <xsl:when test="@kind = 'substance'"><SubstanceListing><xsl:call-template name="listing"/></SubstanceListing></xsl:when>
      <xsl:when test="@kind = 'xref'"><XRef><xsl:call-template name="reference"/></XRef></xsl:when>
      <xsl:when test="@kind = 'group'"><GroupListing><xsl:call-template name="listing"/></GroupListing></xsl:when>
      <xsl:when test="@kind = 'section'"><Section><xsl:call-template name="listing"/></Section></xsl:when>
      <xsl:when test="@kind = 'text'"><Text><xsl:call-template name="listing"/></Text></xsl:when>
      <xsl:when test="@kind = 'insert'"><Insert><xsl:call-template name="insert"/></Insert></xsl:when>
      <xsl:otherwise><Figure><xsl:call-template name="listing"/></Figure></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- What prints comes in the order of the DTD. Facts, which have a seq, print only through fields. -->
  <xsl:template name="listing">
    <xsl:attribute name="id"><xsl:value-of select="@node"/></xsl:attribute>
    <xsl:copy-of select="@item | @sort | @placement"/>
    <xsl:apply-templates select="node()[not(@seq or self::text())]"/>
  </xsl:template>

  <xsl:template name="insert">
    <xsl:attribute name="id"><xsl:value-of select="@node"/></xsl:attribute>
    <xsl:copy-of select="@item | @sort | @placement | @file"/>
  </xsl:template>

  <xsl:template name="reference">
    <xsl:copy-of select="@target | @sort"/>
    <xsl:apply-templates select="print-name | see-name"/>
  </xsl:template>

  <xsl:template match="print-name">
    <Name><xsl:apply-templates/></Name>
  </xsl:template>

  <xsl:template match="see-name">
    <See><xsl:apply-templates/></See>
  </xsl:template>

  <xsl:template match="index-key">
    <Key><xsl:copy-of select="@*"/></Key>
  </xsl:template>

  <xsl:template match="style-fact">
    <Fact><xsl:copy-of select="@*"/></Fact>
  </xsl:template>

  <xsl:template match="print-image">
    <Image><xsl:copy-of select="@*"/><xsl:apply-templates/></Image>
  </xsl:template>

  <xsl:template match="print-caption">
    <Caption><xsl:apply-templates/></Caption>
  </xsl:template>

  <xsl:template match="field">
    <Field name="{@name}"><xsl:apply-templates/></Field>
  </xsl:template>

  <xsl:template match="package">
    <Package sku="{@sku}"><xsl:value-of select="@print-size"/><xsl:copy-of select="Barcode"/><PriceRef sku="{@sku}"/></Package>
  </xsl:template>

  <xsl:template match="i | b | sub | sup | br | p | ul | ol | li | Link | Symbol | Barcode | Note">
    <xsl:copy><xsl:copy-of select="@*"/><xsl:apply-templates/></xsl:copy>
  </xsl:template>

  <xsl:template match="letter-heading">
    <xsl:text>&#10;</xsl:text>
    <Letter value="{@value}"/>
  </xsl:template>

  <xsl:template match="table">
    <xsl:copy-of select="."/>
  </xsl:template>

  <!-- A child's place. Each child starts a line, so that the file can be compared and searched by line. -->
  <xsl:template match="processing-instruction('insertnode')">
    <xsl:text>&#10;</xsl:text>
    <xsl:copy/>
  </xsl:template>
</xsl:stylesheet>
