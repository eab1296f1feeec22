<?xml version="1.0" encoding="UTF-8"?>
<!-- The pass that the XSLT processors are timed on. It visits every node, and it sorts, computes element
     names and looks into a key, as stylesheets for a typesetter do. -->
<xsl:transform version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="by-id" match="GroupListing | SubstanceListing" use="@id"/>

  <!-- Hazards close a listing's text. -->
  <xsl:template match="ProductListing | SubstanceListing">
    <xsl:copy>
      <xsl:apply-templates select="Name | @*"/>
      <xsl:apply-templates select="Field">
        <xsl:sort data-type="number" select="number(starts-with(@name, 'hazard'))"/>
      </xsl:apply-templates>
      <xsl:apply-templates select="*[not(self::Field)][not(self::Name)]"/>
    </xsl:copy>
  </xsl:template>

  <!-- The typesetter finds a paragraph style by the element's name. -->
  <xsl:template match="Field">
    <xsl:element name="style-{translate(@name, '_', '-')}"><xsl:apply-templates/></xsl:element>
  </xsl:template>

  <xsl:template match="XRef">
    <xsl:variable name="offers" select="count(key('by-id', @target)//Package)"/>
    <XRef target="{@target}" offers="{$offers}"><xsl:apply-templates/></XRef>
  </xsl:template>

  <xsl:template match="node() | @*">
    <xsl:copy><xsl:apply-templates select="node() | @*"/></xsl:copy>
  </xsl:template>
</xsl:transform>
